import pytest


@pytest.fixture(scope="module")
def cluster():
    """Two real nodes, on loopback only."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RAY_USAGE_STATS_ENABLED", "0")
        patch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")  # Or 127.0.0.1 is replaced.
        import ray
        from ray.cluster_utils import Cluster

        # Even with no dashboard and no reporting, that process asks cloud metadata addresses.
        patch.setattr("ray._private.node.Node.start_api_server", lambda *_, **__: None)
        node = {"num_cpus": 1, "node_ip_address": "127.0.0.1"}
        made = Cluster(True, head_node_args=node | {"include_dashboard": False, "no_monitor": True})
        try:
            made.add_node(**node)
            assert made.address.startswith("127.0.0.1:")
            yield made.address
        finally:
            ray.shutdown()
            made.shutdown()
