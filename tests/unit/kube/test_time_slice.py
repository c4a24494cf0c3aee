import asyncio

import pytest

from controller.kube import time_slice


@pytest.mark.parametrize(("slice_", "expected"), [(0, "w.w.w."), (3600, "www...")])
async def test_other_tasks_run_between_pieces_of_work_once_the_shared_slice_is_over(
    monkeypatch, slice_, expected
):
    monkeypatch.setattr(time_slice, "LONGEST_SLICE", slice_)
    shared, order = time_slice.TimeSlice(), []

    async def work():
        await shared.yield_if_over()
        order.append("w")

    async def renew_the_lease():
        for _ in range(3):
            order.append(".")
            await asyncio.sleep(0)

    await asyncio.gather(work(), work(), work(), renew_the_lease())
    assert "".join(order) == expected
