import asyncio
import inspect

import pytest

from nextbag import AsyncClient, Client, NotFound, Session
from nextbag.awaitable import AsyncImports, AsyncSession
from nextbag.imports import Imports
from tests.pools import witness_pool


@pytest.mark.parametrize(
    ("blocking", "awaitable"), [(Client, AsyncClient), (Session, AsyncSession), (Imports, AsyncImports)]
)
def test_every_call_can_be_awaited(blocking, awaitable):
    for name in vars(blocking).keys() - {"link"}:
        if not name.startswith("_"):
            call = getattr(awaitable, name)
            assert inspect.iscoroutinefunction(call) or inspect.isasyncgenfunction(call), name


def test_a_campaign_goes_on_beside_a_long_poll(server, truth):
    async def campaign():
        async with AsyncClient(server.url, server.token) as client:
            session = await client.create_session(model="nsk")
            await session.add_bags(witness_pool()[0])
            await session.next_query()
            polling = asyncio.create_task(session.events((await session.events()).next_cursor, wait=250))
            async for query in session.queries(5):
                await session.answer(query.bag_id, truth[query.bag_id])
            with pytest.raises(NotFound):
                await client.session("nowhere")
            return (await polling).events[0].answer, [answer async for answer in session.history()]

    first, history = asyncio.run(campaign())
    assert len(history) == 5 and first == history[0]
