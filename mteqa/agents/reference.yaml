description: Answers from the annotations alone, without a walk. It is privileged.
default: reference
