"""Asks a question and a follow-up about a file, and saves the chart into ./results."""

from pathlib import Path

import interpreter

with interpreter.Conversation() as chat:
    chat.attach(Path(__file__).with_name("sales.csv"))
    print(chat.run("Which region has the highest total amount?").answer)
    for file in chat.run("Plot the total amount by region.").files:
        print("Saved", file.save("results"))
