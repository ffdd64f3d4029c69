from interpreter.testing import code_block

VISITS = """\
clinic,day,kind,fee
Ashby,2024-11-03,Check-up,5
ASHBY,2025-05-09,other,7
Ashby,2024-05-30,Check-up,11
Ball's Cross,2025-01-20,other,13
Ball's Cross,2025-01-21,Check-up,17
Ashby,2025-01-22,other,19
"""
CLUES = {
    "What did ashby take?": ["(df['clinic'] has the value 'Ashby' and 'ASHBY'.)"],
    "Fees for all clinics except Ball's Cross?": ["(df['clinic'] has the value \"Ball's Cross\".)"],
    "Gebühren ohne Check-up?": ["(df['kind'] has the value 'Check-up'.)"],
    "How much came in, except in January?": [],
    "May I see all the other fees?": [],
}


def test_the_model_is_told_where_a_value_is_and_no_filter(model, scripted_chat):
    scripted_chat.attach(("visits.csv", VISITS.encode()))
    for question, clues in CLUES.items():
        model.add(code_block("print(len(df))"), "Done.")
        scripted_chat.run(question)
        assert model.requests[-2].messages[-1]["content"].endswith("\n".join([question, *clues]))


def test_the_card_gives_values_and_periods(model, scripted_chat):
    model.add("Hello.")
    scripted_chat.run("Hello", {"visits.csv": VISITS.encode()})
    card = model.requests[0].messages[-1]["content"]
    assert "'day' (datetime, 2024-05-30 to 2025-05-09), 'kind' ('Check-up', 'other')" in card


def test_a_shared_column_name_is_not_taken_for_a_key(model, scripted_chat):
    orders = b"id,customer_id,revenue\n1,2,50\n2,2,70\n3,1,90\n"
    model.add("Hello.")
    scripted_chat.run("Hello", {"orders.csv": orders, "customers.csv": b"id,name\n1,Ann\n2,Bo\n"})
    told = str(model.requests[0].messages)
    assert ("customer_id" in told, "merge" in told, "join" in told) == (True, False, False)


def test_an_error_says_where_a_name_is_and_suggests_no_join_or_filter(scripted_chat):
    files = {"orders.csv": b"id,customer_id,region\n1,2,North\n", "people.csv": b"id,name\n2,Bo\n"}
    errors = [
        scripted_chat.execute(code, files=files).error.splitlines()[-1]
        for code in ("df.groupby('name').size()", "df.drop('North')")
    ]
    assert errors == [
        "'name' is a column of df_people, not of df.",
        "'North' is a value in df['region'], not a column.",
    ]
