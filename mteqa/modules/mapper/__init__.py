"""The agent `mapper`: it perceives, keeps a map, explores, and reads its answers from the map."""
