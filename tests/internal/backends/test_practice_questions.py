"""The practice model calls a tool only when it can account for every word. Questions and labels are model-written."""

import json

import pytest
from support import user

from course_lib import show
from course_lib._internal.backends.practice import serve
from course_lib._internal.history.messages import calls_of
from course_lib._internal.history.wire import reply_of
from course_lib.toolbox import TOOLS as COURSE_TOOLS


def tool(tool_name, description, optional=(), **properties):
    schemas = {key: {"type": kind} if isinstance(kind, str) else kind for key, kind in properties.items()}
    parameters = {"type": "object", "properties": schemas, "required": [key for key in schemas if key not in optional]}
    return {"type": "function", "function": {"name": tool_name, "description": description, "parameters": parameters}}


def enum(*options):
    return {"type": "string", "enum": list(options)}


def described(description):
    return {"type": "string", "description": description}


TOOLS = [
    *COURSE_TOOLS,
    tool("convert_to_yen", "Convert dollars to yen.", dollars="number"),
    tool("find_products", "Get the price and stock of a product.", name="string"),
    tool("list_orders", "List the customer's orders."),
    tool("get_order", "Get the status of an order, by its number.", order_id="integer"),
    tool("refund_order", "Give the money back for an order.", order_id="integer"),
    tool("wrap_gift", "Wrap an order.", ["card"], order_id="integer", paper=enum("red", "gold"), card="boolean"),
    tool("get_time", "Return the current time."),
    tool("flip_coin", "Flip a fair coin."),
    tool("roll_dice", "Roll a die.", sides="integer"),
    tool("reverse", "Reverse a text.", text="string"),
    tool("add", "Add two numbers.", a="number", b="number"),
    tool("multiply", "Multiply two numbers.", a="number", b="number"),
    tool("subtract", "Subtract b from a.", a="number", b="number"),
    tool("square_root", "", x="number"),
    tool("population", "", country="string"),
    tool("km_to_miles", "Convert kilometres to miles.", value="number"),
    tool("set_timer", "Start a timer.", seconds="integer"),
    tool("set_light", "Switch the light on or off.", on="boolean"),
    tool("find_hotel", "Find a hotel in a city.", city="string", nights={"type": "integer", "maximum": 30}),
    tool("search_flights", "Find flights.", ["date"], origin="string", destination="string", date="string"),
    tool("convert_currency", "Convert money.", amount="number", from_currency="string", to_currency="string"),
    tool("plan_route", "Plan a route through cities.", cities={"type": "array", "items": {"type": "string"}}),
    tool("translate", "Translate text into a language.", text="string", language="string"),
    tool("list_events", "Events in the calendar.", date=described("As YYYY-MM-DD.")),
    tool("get_departures", "Departures at an airport.", airport=described("IATA code")),
]


def weather(*cities):
    return [("get_weather", city) for city in cities]


# question -> the calls expected, each as the name followed by the values in the order of the schema
UNDERSTOOD = {
    "weather in tokyo": weather("Tokyo"),
    "Tokyo weather?": weather("Tokyo"),
    "WHAT IS THE WEATHER IN OSLO": weather("OSLO"),
    "what's the weather like in new york today?": weather("New York"),
    "Hi! How's the weather in São Paulo right now? Thanks!": weather("São Paulo"),
    "What's Rio de Janeiro's temperature?": weather("Rio de Janeiro"),
    "What is the weather in Salt Lake City?": weather("Salt Lake City"),
    'What is the weather in "Paris, Texas"?': weather("Paris, Texas"),
    "Should I bring an umbrella in Łódź?": weather("Łódź"),
    "Is it raining in Oslo or not?": weather("Oslo"),
    "Is it cold here in Oslo?": weather("Oslo"),
    "Is Oslo colder than Lima?": weather("Oslo", "Lima"),
    "Which one is warmer, Oslo or Lima?": weather("Oslo", "Lima"),
    "weather in oslo, bergen, and la paz": weather("Oslo", "Bergen", "La Paz"),
    "What is the weather in Osaka, and where am I?": [*weather("Osaka"), ("get_location",)],
    "Do I need an umbrella?": [("get_location",)],
    "Convert 40 dollars to yen.": [("convert_to_yen", 40)],
    "How many yen is $12.50?": [("convert_to_yen", 12.5)],
    "How much is the teapot?": [("find_products", "teapot")],
    "Do you have any kettles left?": [("find_products", "kettles")],
    "What does green tea cost?": [("find_products", "green tea")],
    "What have I ordered?": [("list_orders",)],
    "Where is order 104?": [("get_order", 104)],
    "What was in order #105?": [("get_order", 105)],
    "Could you refund orders 7 and 8?": [("refund_order", 7), ("refund_order", 8)],
    "I want my money back for 104.": [("refund_order", 104)],
    "Please wrap order 104 in gold paper, with a card.": [("wrap_gift", 104, "gold", True)],
    "Wrap order 104 in red paper without card": [("wrap_gift", 104, "red", False)],
    "Flip a coin and tell me the time.": [("flip_coin",), ("get_time",)],
    "Roll a 6-sided die": [("roll_dice", 6)],
    "Reverse the word python": [("reverse", "python")],
    'Reverse "do not stop"': [("reverse", "do not stop")],
    "Multiply 12.5 by 8": [("multiply", 12.5, 8)],
    "what is seven plus twelve": [("add", 7, 12)],
    "Give me the sum of -4 and 1,200": [("add", -4, 1200)],
    "add .5 and 2": [("add", 0.5, 2)],
    "Subtract 3 from 10": [("subtract", 10, 3)],
    "Add 1 and 2, and multiply 3 by 4": [("add", 1, 2), ("multiply", 3, 4)],
    "What is the square root of 16?": [("square_root", 16)],
    "What is the population of Kenya?": [("population", "Kenya")],
    "Convert 10 km to miles": [("km_to_miles", 10)],
    "Set a timer for 90 seconds": [("set_timer", 90)],
    "Turn the light off": [("set_light", False)],
    "Find a 3-night hotel in Tokyo": [("find_hotel", "Tokyo", 3)],
    "Flights to Rome from Oslo on Friday": [("search_flights", "Oslo", "Rome", "Friday")],
    "Convert 100 CHF to EUR": [("convert_currency", 100, "CHF", "EUR")],
    "Plan a route through Rome, Milan and Turin": [("plan_route", ["Rome", "Milan", "Turin"])],
    'Translate "good morning" into French': [("translate", "good morning", "French")],
    "List the events for 2027-03-04": [("list_events", "2027-03-04")],
    "Departures at LHR": [("get_departures", "LHR")],
}

# question -> a word that the reply has to name
DECLINED = {
    "Convert 40 dollars to euros.": "euros",
    "Convert 40 yen to dollars": "40",
    "Roll three dice": "three",
    "Reverse the text I like cats": "cats",
    "What will the weather be in Tokyo tomorrow?": "tomorrow",
    "weather in tokyo tomorrow": "tomorrow",
    "weather in tokyo hourly": "hourly",
    "What was the weather in Oslo?": "was",
    "Weather in Oslo, not Lima": "not",
    "Weather in Paris, Texas": "Texas",
    "What is the weather in Tokyo? Answer in French.": "French",
    "What is the weather in my hometown?": "hometown",
    "Is the weather good for hiking?": "hiking",
    "Explain the weather": "Explain",
    "What is the weather in the capital of Peru?": "capital",
    "Don’t refund order 105": "Don’t",
    "Refund order 7. No, wait.": "No",
    "Refund order 7 if it is late": "if",
    "Refund 20 dollars for order 7": "20",
    "Has order 102 been refunded?": "refunded",
    "How do I refund order 7?": "How do",
    "What is the refund for order 7?": "refund",
    "What is twenty-five plus 3?": "twenty-five",
    "add - 5 and 3": "-",
    "Subtract by 4 the number 10": "4",
    "Set the timer by 5": "5",
    "Refund order 7 or 8": "7",
    "Reverse the quick brown fox": "quick brown fox",
    "What is the population and the weather in Peru?": "population",
    "Add 2 million and 5": "million",
    "Add 1, 2, 3 and 4": "4",
    "What is the square of 4?": "4",
    "Flip a coin 3 times": "3",
    "What time is it in Lima?": "Lima",
    "Convert 10 miles to km": "10",
    "Set a timer for 5 minutes": "minutes",
    "Find a hotel in Tokyo for 2 weeks": "weeks",
    "Find a hotel in Tokyo for 2.5 nights": "2.5",
    "Find a hotel in Tokyo for 90 nights": "90",
    "Flights from Oslo to Rome next week": "next week",
    "List the events for tomorrow": "tomorrow",
    "Departures at Heathrow": "Heathrow",
    "Who wrote Hamlet?": "Hamlet",
}


def reply_to(question, tools=TOOLS, **options):
    request = {"model": "m", "messages": [user(question)], "tools": tools} | options
    reply = reply_of(serve("/v1/chat/completions", request)[1])
    return [(call.name, *json.loads(call.arguments).values()) for call in calls_of(reply)], reply["content"]


@pytest.mark.parametrize("question", UNDERSTOOD)
def test_a_plain_question_gets_its_calls(question):
    assert reply_to(question) == (UNDERSTOOD[question], None)


@pytest.mark.parametrize("question", DECLINED)
def test_it_names_what_it_did_not_understand(question):
    calls, text = reply_to(question)
    assert calls == []
    assert DECLINED[question] in text.partition("did not understand")[2].partition('". ')[0]
    assert 'connect("local")' in text
    example = text.partition("This question works:\n")[2].splitlines()[0]
    assert reply_to(example)[0]
    assert "… more" not in show([{"role": "assistant", "content": text}])._repr_html_()


@pytest.mark.parametrize(
    ("question", "example"),
    [
        ("What is the weather in Celsius?", "What is the weather in Tokyo?"),
        ("What is the temperature in fahrenheit?", "What is the weather in Tokyo?"),
        ("How many letters are in my name?", 'Count letters with word "Ada".'),
        ("Convert 5 dollars to yen for my mother", "Convert 3 dollars to yen."),
        ("Who wrote Hamlet?", "What is the weather in Tokyo?"),
    ],
)
def test_it_does_not_guess_and_offers_a_question_for_the_nearest_tool(question, example):
    tools = [*TOOLS[:3], tool("count_letters", "Count the letters in a word.", word="string")]
    calls, text = reply_to(question, tools)
    assert (calls, text.splitlines()[1]) == ([], example)


def test_a_unit_is_a_value_for_a_parameter_that_takes_one():
    tools = [tool("get_temperature", "Get the temperature.", unit="string")]
    assert reply_to("What is the temperature in Celsius?", tools)[0] == [("get_temperature", "Celsius")]


def test_no_question_is_offered_where_none_would_work():
    text = reply_to("Save it all somewhere", [tool("save", "Save data.", data="object")])[1]
    assert "This question works" not in text and 'connect("local")' in text


@pytest.mark.parametrize("words", ["unless it snows", "but only tomorrow", "17 times", "without delay"])
def test_no_question_survives_words_that_nothing_accounts_for(words):
    assert [question for question in UNDERSTOOD if reply_to(f"{question.rstrip('.?')} {words}")[0]] == []


@pytest.mark.parametrize("question", ["Is the light on?", "Hello!", "thanks, that helps", ""])
def test_what_asks_for_nothing_gets_no_call(question):
    assert reply_to(question)[0] == []


def test_a_tool_that_takes_an_id_and_is_no_lookup_needs_an_order():
    archive = [tool("archive_order", "Archive an order.", order_id="integer")]
    assert reply_to("Archive order 7", archive)[0] == [("archive_order", 7)]
    assert reply_to("Should I archive order 7?", archive)[0] == reply_to("Is order 7 in the archive?", archive)[0] == []


def test_two_tools_that_fit_equally_well_get_no_call():
    twins = [tool(name, "Get the weather.", city="string") for name in ("first_source", "other_source")]
    assert reply_to("Weather in Oslo?", twins)[0] == []


def test_an_expression_is_taken_whole_or_not_at_all():
    calculator = [tool("calculator", "Evaluate an expression.", expression="string")]
    assert reply_to("What is (2 + 3) * 4?", calculator)[0] == [("calculator", "(2 + 3) * 4")]
    assert reply_to("What is sqrt(16) * 2?", calculator)[0] == []


@pytest.mark.parametrize("choice", ["required", {"type": "function", "function": {"name": "find_hotel"}}])
def test_a_forced_call_is_whole_or_is_not_made(choice):
    hotel = [tool("find_hotel", "Find a hotel.", city="string", nights="integer")]
    assert "as its nights" in reply_to("In Tokyo", hotel, tool_choice=choice)[1]
    assert reply_to("3 nights in Tokyo", hotel, tool_choice=choice)[0] == [("find_hotel", "Tokyo", 3)]
