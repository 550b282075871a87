"""Questions over everyday tools, for scoring. Written and labelled by a model, before any run.

Nothing has been tuned on these. Keep it so: a fault that they show gets a test with a question of its own.
"""

from typing import Any

from course_lib._internal.json_data import Json
from course_lib.toolbox import schema


class Containing(str):
    """Free text, which is right if it holds these letters."""


def tool(function: str, description: str, optional: tuple[str, ...] = (), **properties: tuple[Any, str]) -> Json:
    """Each parameter is (type, description). A list for a type is an enum."""
    schemas: dict[str, Json] = {
        name: ({"type": "string", "enum": kind} if isinstance(kind, list) else {"type": kind}) | {"description": words}
        for name, (kind, words) in properties.items()
    }
    for each in schemas.values():
        if each["type"] == "array":
            each["items"] = {"type": "string"}
    made = schema(function, description, **schemas)
    made["function"]["parameters"]["required"] = [key for key in schemas if key not in optional]
    return made


TOOLS = {
    "home": [
        tool("set_thermostat", "Set the target temperature of the heating.", degrees=("number", "In Celsius")),
        tool(
            "switch_light",
            "Turn the light in a room on or off.",
            room=("string", "The name of the room"),
            state=(["on", "off"], "The new state"),
        ),
        tool("start_timer", "Start a countdown timer.", minutes=("integer", "How long it runs, in minutes")),
        tool("lock_doors", "Lock all the doors of the house."),
    ],
    "office": [
        tool(
            "send_email",
            "Send an email.",
            to=("string", "The recipient's email address"),
            body=("string", "The text of the email"),
        ),
        tool("find_contact", "Look up a person's phone number and email address.", name=("string", "The person")),
        tool("list_events", "List the calendar's events on a day.", date=("string", "The day, as YYYY-MM-DD")),
        tool(
            "add_task",
            "Add a task to the to-do list.",
            ("priority",),
            title=("string", "What has to be done"),
            priority=(["low", "normal", "high"], "How urgent it is"),
        ),
    ],
    "library": [
        tool("search_books", "Search the catalogue for books by an author.", author=("string", "The author's name")),
        tool(
            "renew_loan",
            "Extend the loan of a borrowed book.",
            loan_id=("integer", "The number of the loan"),
            weeks=("integer", "By how many weeks"),
        ),
        tool("get_opening_hours", "Get the opening hours of a branch.", branch=("string", "The name of the branch")),
        tool("get_fines", "Get the fines that a member owes.", member_id=("string", "The id on the card, as M-0000")),
    ],
    "kitchen": [
        tool(
            "find_recipes",
            "Find recipes that use an ingredient.",
            ("max_minutes",),
            ingredient=("string", "The main ingredient"),
            max_minutes=("integer", "The longest cooking time, in minutes"),
        ),
        tool("add_to_shopping_list", "Add items to the shopping list.", items=("array", "The items to buy")),
        tool(
            "get_calories",
            "Get the calories in an amount of a food.",
            food=("string", "The food"),
            grams=("number", "The amount, in grams"),
        ),
        tool("show_shopping_list", "Show what is on the shopping list."),
    ],
    "bank": [
        tool("get_balance", "Get the balance of an account.", account=(["checking", "savings"], "Which account")),
        tool(
            "pay",
            "Pay money to a person.",
            recipient=("string", "The person's name"),
            amount=("number", "The amount, in euros"),
        ),
        tool("freeze_card", "Block a bank card.", last_digits=("string", "The last four digits of the card")),
        tool("find_atm", "Find cash machines in a town.", town=("string", "The town")),
    ],
}

# tools -> question -> the calls of a right first reply, in any order. A tuple of values accepts any of them.
QUESTIONS: dict[str, dict[str, list[tuple[str, Json]]]] = {
    "home": {
        "Set the thermostat to 21 degrees.": [("set_thermostat", {"degrees": 21})],
        "I'm freezing, make it 23.5 in here": [("set_thermostat", {"degrees": 23.5})],
        "Put the heating down from 22 to 18.": [("set_thermostat", {"degrees": 18})],
        "Turn on the kitchen light.": [("switch_light", {"room": "kitchen", "state": "on"})],
        "lights off in the living room please": [("switch_light", {"room": "living room", "state": "off"})],
        "Switch off the lights in the garage and the attic.": [
            ("switch_light", {"room": "garage", "state": "off"}),
            ("switch_light", {"room": "attic", "state": "off"}),
        ],
        "Start a timer for 12 minutes.": [("start_timer", {"minutes": 12})],
        "Give me a countdown of half an hour.": [("start_timer", {"minutes": 30})],
        "Set a timer for 2 hours.": [("start_timer", {"minutes": 120})],
        "Lock the doors.": [("lock_doors", {})],
        "Lock up and set the heating to 16.": [("lock_doors", {}), ("set_thermostat", {"degrees": 16})],
        "Stell die Heizung auf 20 Grad.": [("set_thermostat", {"degrees": 20})],
        "Don't lock the doors yet, I'm still outside.": [],
        "Thanks, that's all for tonight.": [],
    },
    "office": {
        "Email ana@example.com to say that the report is ready.": [
            ("send_email", {"to": "ana@example.com", "body": Containing("report")})
        ],
        'Send "Running late" to tom@example.org': [
            ("send_email", {"to": "tom@example.org", "body": Containing("running late")})
        ],
        "What is Priya Nair's phone number?": [("find_contact", {"name": "Priya Nair"})],
        "Look up Jonas in my contacts.": [("find_contact", {"name": "Jonas"})],
        "How do I reach Mei Chen?": [("find_contact", {"name": "Mei Chen"})],
        "Find the contact details of Omar and of Lucia.": [
            ("find_contact", {"name": "Omar"}),
            ("find_contact", {"name": "Lucia"}),
        ],
        "List my events on 2027-03-09.": [("list_events", {"date": "2027-03-09"})],
        "What's on my calendar on 4 May 2027?": [("list_events", {"date": "2027-05-04"})],
        "Am I free on January 15th, 2027?": [("list_events", {"date": "2027-01-15"})],
        "Add a task: water the plants": [
            ("add_task", {"title": Containing("water the plants"), "priority": (None, "normal")})
        ],
        "Put 'file the tax return' on my to-do list with high priority.": [
            ("add_task", {"title": Containing("file the tax return"), "priority": "high"})
        ],
        "Remind me to order toner, it's low priority.": [
            ("add_task", {"title": Containing("toner"), "priority": "low"})
        ],
        "Good morning!": [],
        "What does 'cc' stand for in an email?": [],
    },
    "library": {
        "Search for books by Toni Morrison.": [("search_books", {"author": "Toni Morrison"})],
        "do you have anything by ursula le guin": [("search_books", {"author": Containing("le guin")})],
        "What did Chinua Achebe write?": [("search_books", {"author": "Chinua Achebe"})],
        "Find books by Borges and by Calvino.": [
            ("search_books", {"author": Containing("Borges")}),
            ("search_books", {"author": Containing("Calvino")}),
        ],
        "Renew loan 5521 for 2 weeks.": [("renew_loan", {"loan_id": 5521, "weeks": 2})],
        "I need three more weeks on loan 870.": [("renew_loan", {"loan_id": 870, "weeks": 3})],
        "Extend loan number 44 by a fortnight.": [("renew_loan", {"loan_id": 44, "weeks": 2})],
        "What are the opening hours of the Riverside branch?": [
            ("get_opening_hours", {"branch": ("Riverside", "Riverside branch")})
        ],
        "When does Old Town close?": [("get_opening_hours", {"branch": "Old Town"})],
        "Get the fines for member M-2048.": [("get_fines", {"member_id": "M-2048"})],
        "My card says M-0317. Do I owe anything?": [("get_fines", {"member_id": "M-0317"})],
        "Avez-vous des livres de Victor Hugo ?": [("search_books", {"author": "Victor Hugo"})],
        "Please renew my loan.": [],
        "Order me a taxi.": [],
    },
    "kitchen": {
        "Find recipes with lentils.": [("find_recipes", {"ingredient": ("lentils", "lentil")})],
        "What can I cook with salmon in under 20 minutes?": [
            ("find_recipes", {"ingredient": "salmon", "max_minutes": 20})
        ],
        "I have too much spinach. Any ideas for dinner?": [("find_recipes", {"ingredient": "spinach"})],
        "A tofu recipe that takes an hour at most": [("find_recipes", {"ingredient": "tofu", "max_minutes": 60})],
        "Add milk to the shopping list.": [("add_to_shopping_list", {"items": ["milk"]})],
        "Put eggs, flour and butter on the shopping list.": [
            ("add_to_shopping_list", {"items": ["eggs", "flour", "butter"]})
        ],
        "We're out of olive oil, we need to buy some.": [("add_to_shopping_list", {"items": ["olive oil"]})],
        "Add rice to the list, but not pasta.": [("add_to_shopping_list", {"items": ["rice"]})],
        "How many calories are in 150 grams of cheddar?": [("get_calories", {"food": "cheddar", "grams": 150})],
        "calories in 30g almonds": [("get_calories", {"food": ("almonds", "almond"), "grams": 30})],
        "How many calories does half a kilo of potatoes have?": [
            ("get_calories", {"food": ("potatoes", "potato"), "grams": 500})
        ],
        "Show my shopping list.": [("show_shopping_list", {})],
        "What do I still have to buy?": [("show_shopping_list", {})],
        "That was delicious, thank you.": [],
    },
    "bank": {
        "What is the balance of my savings account?": [("get_balance", {"account": "savings"})],
        "how much is left in checking": [("get_balance", {"account": "checking"})],
        "Show the balances of both my accounts.": [
            ("get_balance", {"account": "checking"}),
            ("get_balance", {"account": "savings"}),
        ],
        "Pay Marta 40 euros.": [("pay", {"recipient": "Marta", "amount": 40})],
        "Send €12.50 to Yusuf Demir.": [("pay", {"recipient": "Yusuf Demir", "amount": 12.5})],
        "I owe Ben seventy-five euros, settle that please.": [("pay", {"recipient": "Ben", "amount": 75})],
        "Pay Ida 10 euros and Noah 15.": [
            ("pay", {"recipient": "Ida", "amount": 10}),
            ("pay", {"recipient": "Noah", "amount": 15}),
        ],
        "Freeze the card ending in 4417.": [("freeze_card", {"last_digits": "4417"})],
        "My card was stolen! The last digits are 0932.": [("freeze_card", {"last_digits": "0932"})],
        "Find an ATM in Ghent.": [("find_atm", {"town": "Ghent"})],
        "Where can I get cash in San Sebastián?": [("find_atm", {"town": ("San Sebastián", "San Sebastian")})],
        "¿Hay un cajero automático en Toledo?": [("find_atm", {"town": "Toledo"})],
        "Never mind, do not pay Marta the 40 euros.": [],
        "Pay my landlord.": [],
    },
}
