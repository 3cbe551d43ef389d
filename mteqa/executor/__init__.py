"""The interpreter, the controller, bindings, batching, traces and the reference semantics."""
