"""`python -m mteqa` is `mteqa`."""

from mteqa.cli import main

if __name__ == "__main__":
    main()
