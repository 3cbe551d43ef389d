description: HES, fitted to the ratings in --data.
hes: {rounds: 10, updates: 50}
