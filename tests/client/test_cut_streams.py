from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest

import counterplay


@pytest.mark.parametrize(
    ("code", "details", "retried"),
    [
        ("UNKNOWN", "Stream removed (Data frame with END_STREAM flag received)", True),
        ("INTERNAL", "Received RST_STREAM with error code 2", True),
        ("INTERNAL", "a solver failed", False),
        ("NOT_FOUND", "there is no job 'Stream removed'", False),
    ],
)
def test_a_cut_call_is_tried_again_and_a_failed_one_is_not(code, details, retried):
    failures = [details]

    def answer(request, context):
        if failures:
            context.abort(grpc.StatusCode[code], failures.pop())
        return b""

    server, methods = (
        grpc.server(ThreadPoolExecutor(1)),
        {"ListJobs": grpc.unary_unary_rpc_method_handler(answer)},
    )
    server.add_generic_rpc_handlers(
        [grpc.method_handlers_generic_handler("counterplay_api.v1.JobsService", methods)]
    )
    port = server.add_insecure_port("127.0.0.1:0")
    server.start()
    try:
        with counterplay.connect(f"127.0.0.1:{port}") as client:
            if retried:
                assert client.jobs() == []
            else:
                with pytest.raises(counterplay.Error, match=details):
                    client.jobs()
    finally:
        server.stop(None)
    assert not failures
