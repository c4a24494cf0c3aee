import asyncio

from controller.operations.run import _log_loop_error


async def test_only_an_error_that_is_not_of_a_connection_is_logged_with_its_traceback(caplog):
    loop, error = asyncio.get_running_loop(), RuntimeError("the handler is closed")
    _log_loop_error(loop, {"message": "Fatal error on SSL protocol", "exception": error, "transport": None})
    _log_loop_error(loop, {"message": "a bug", "exception": error})
    assert [record.message for record in caplog.records if record.exc_info] == ["a bug"]
