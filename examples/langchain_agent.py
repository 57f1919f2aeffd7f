"""A LangChain agent, which runs on LangGraph, with the tools in the shared daemon.

pip install langchain langchain-anthropic
python langchain_agent.py anthropic:MODEL "What does https://shop.example/item/1 cost?"
"""

import asyncio
import sys

from langchain.agents import create_agent
from langchain_core.language_models import BaseChatModel

from tabwright.tools import Toolset


async def ask(model: BaseChatModel | str, question: str) -> str:
    agent = create_agent(model, tools=Toolset().functions())
    state = await agent.ainvoke({"messages": [{"role": "user", "content": question}]})
    return str(state["messages"][-1].text)


if __name__ == "__main__":
    print(asyncio.run(ask(sys.argv[1], sys.argv[2])))
