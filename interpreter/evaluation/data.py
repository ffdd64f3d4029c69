"""The made-up data behind the tasks. It is seeded, so every machine gets the same."""

from collections.abc import Callable
from datetime import date, timedelta
from random import Random
from typing import Any

Row = dict[str, Any]

REGIONS = ["North", "South", "East", "West"]
PRICES = {"Lamp": 24.5, "Desk": 189.0, "Chair": 74.25, "Shelf": 52.8, "Rug": 39.9}
DEPARTMENTS = ["Design", "Finance", "Legal", "Support"]
CITIES = ["Bergen", "Lyon", "Porto"]
CLIENTS = ["Alder", "Birchwood", "Cedarline", "Dunmore", "Elmstead"]
COUNTRIES = ["Chile", "Ghana", "Japan", "Norway"]
GENRES = ["Crime", "History", "Poetry", "Travel"]
_FIRST_NAMES = ["Amara", "Bruno", "Chen", "Dalia", "Emil", "Farah", "Goran", "Hana"]
_LAST_NAMES = ["Okafor", "Lindqvist", "Moreau", "Tanaka", "Ruiz", "Novak"]
NAMES = [f"{first} {last}" for last in _LAST_NAMES for first in _FIRST_NAMES]


def _day(random: Random, year: int, years: int = 1) -> date:
    return date(year, 1, 1) + timedelta(random.randrange(365 * years))


def _sale(number: int, random: Random) -> Row:
    product, quantity = random.choice(list(PRICES)), random.randint(1, 12)
    return {
        "order_id": 1001 + number,
        "date": _day(random, 2025),
        "region": random.choice(REGIONS),
        "product": product,
        "quantity": quantity,
        "revenue": round(quantity * PRICES[product], 2),
    }


def _employee(number: int, random: Random) -> Row:
    return {
        "name": NAMES[number],
        "department": random.choice(DEPARTMENTS),
        "age": random.randint(22, 64),
        "salary": random.randrange(38_000, 96_000, 50),
        "hired": _day(random, 2015, years=10),
        "remote": random.choice(["yes", "no", "no"]),
    }


def _observation(number: int, random: Random) -> Row:
    warmth = random.uniform(-4, 19) + 3 * (number % 3)
    return {
        "day": date(2025, 3, 1) + timedelta(number // 3),
        "city": CITIES[number % 3],
        "temp_c": round(warmth, 1),
        "rain_mm": None if random.random() < 0.1 else round(random.expovariate(0.3), 1),
    }


def _meter_reading(number: int, random: Random) -> Row:
    return {
        "Building": random.choice(["Café", "Hall", "Workshop"]),
        "Week": number + 1,
        "Usage (kWh)": round(random.uniform(300, 2400), 1),
    }


def _invoice(number: int, random: Random) -> Row:
    return {
        "Invoice No": f"{number + 41:05}",
        "Issued": _day(random, 2025),
        "Client": random.choice(CLIENTS),
        "Amount": round(random.uniform(80, 4200), 2),
        "Status": random.choice(["paid", "paid", "overdue"]),
    }


def _response(number: int, random: Random) -> Row:
    spell = random.choice([str.title, str.title, str.lower, str.upper])
    return {
        "respondent": f"R{number + 1}",
        "city": spell(random.choice(CITIES)),
        "score": None if random.random() < 0.15 else random.randint(1, 10),
    }


def _budget_line(number: int, random: Random) -> Row:
    return {
        "Team": DEPARTMENTS[number % 4],
        "Quarter": f"Q{number // 4 + 1}",
        "Planned": random.randrange(8_000, 30_000, 500),
        "Spent": random.randrange(7_000, 32_000),
    }


def _customer(number: int, random: Random) -> Row:
    return {"customer_id": number + 1, "name": NAMES[number], "country": random.choice(COUNTRIES)}


def _order(number: int, random: Random) -> Row:
    customer, total = random.randint(1, 40), round(random.uniform(5, 400), 2)
    return {"order_id": 5001 + number, "customer_id": customer, "total": total}


def _book(number: int, random: Random) -> Row:
    pages, rating = random.randint(60, 900), round(random.uniform(1, 5), 1)
    return {"id": number + 1, "genre": random.choice(GENRES), "pages": pages, "rating": rating}


def _sensor_sweep(number: int, random: Random) -> Row:
    return {f"sensor_{sensor:03}": round(random.uniform(0, 99), 2) for sensor in range(1, 501)}


def _rows(make: Callable[[int, Random], Row], count: int, seed: int) -> list[Row]:
    random = Random(seed)
    return [make(number, random) for number in range(count)]


SALES = _rows(_sale, 240, seed=1)
STAFF = _rows(_employee, 48, seed=2)
WEATHER = _rows(_observation, 183, seed=3)
METERS = _rows(_meter_reading, 52, seed=4)
INVOICES = _rows(_invoice, 70, seed=5)
RESPONSES = _rows(_response, 90, seed=6)
SURVEY = RESPONSES + RESPONSES[:37:3]  # some were sent twice
BUDGETS = {"2024": _rows(_budget_line, 16, seed=7), "2025": _rows(_budget_line, 16, seed=8)}
CUSTOMERS = _rows(_customer, 48, seed=9)
ORDERS = _rows(_order, 150, seed=10)
BOOKS = _rows(_book, 80, seed=11)
SENSORS = _rows(_sensor_sweep, 20, seed=12)
