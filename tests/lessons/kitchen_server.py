"""An MCP server with each habit that the specification allows and the lesson's own server lacks."""

from mcp import MCPError, types
from mcp.server.lowlevel import Server


def text_file(text):
    return types.EmbeddedResource(resource=types.TextResourceContents(uri="file:///recipe.txt", text=text))


NOT_TEXT = [
    types.ImageContent(data="AAAA", mime_type="image/png"),
    types.EmbeddedResource(resource=types.BlobResourceContents(uri="file:///photo.png", blob="AAAA")),
    types.ResourceLink(name="menu", uri="file:///menu.pdf"),
]
RESULTS = {
    "kitchen.get_recipe": types.CallToolResult(content=[text_file("Steep for three minutes.")]),
    "kitchen_get_recipe": types.CallToolResult(content=[text_file("The other recipe.")]),
    "show_" + "x" * 100: types.CallToolResult(content=NOT_TEXT),
    "count_cups": types.CallToolResult(content=[], structured_content={"cups": 3}),
    "burn_toast": types.CallToolResult(content=[types.TextContent(text="The toaster is off.")], is_error=True),
}
NAMES = [*RESULTS, "wash_up"]  # the last one is answered with a protocol error


async def list_tools(_context, params):
    start = int(params.cursor) if params and params.cursor else 0
    tools = [types.Tool(name=name, input_schema={"type": "object"}) for name in NAMES[start : start + 2]]
    return types.ListToolsResult(tools=tools, next_cursor=str(start + 2) if start + 2 < len(NAMES) else None)


async def call_tool(_context, params):
    if params.name not in RESULTS:
        raise MCPError(types.INVALID_PARAMS, "The tap is broken.")
    return RESULTS[params.name]


KITCHEN = Server("kitchen", on_list_tools=list_tools, on_call_tool=call_tool)
