description: Perfect at every instruction. It is handed the house.
default: oracle
