"""Agents: named bindings, as YAML files."""
