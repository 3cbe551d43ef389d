"""The functions that `mteqa` exports, one file to a job so that each imports only what it needs."""
