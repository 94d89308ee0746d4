"""What simulated texts are made of. Keys are polarities: -1 bad news, 0 neither, 1 good news."""

EVENTS = {
    1: (
        "raises its {period} outlook",
        "wins a ${amount} million contract for its {product}",
        "reports record demand for its {product}",
        "is upgraded to buy at {broker}",
        "lifts its dividend by {percent}%",
        "takes market share from rivals with its {product}",
        "gets approval to sell its {product} in {place}",
        "sees margins widen as costs fall",
        "wins a patent case worth ${amount} million",
        "says {period} orders for its {product} are running {percent}% ahead of plan",
        "is cleared of wrongdoing by regulators in {place}",
        "cuts its debt by ${amount} million, sooner than promised",
    ),
    -1: (
        "cuts its {period} outlook",
        "loses a ${amount} million contract for its {product}",
        "reports weak demand for its {product}",
        "is downgraded to sell at {broker}",
        "suspends its dividend to save cash",
        "cedes market share to rivals in {place}",
        "recalls its {product} in {place}",
        "sees margins shrink as costs rise",
        "loses a patent case and must pay ${amount} million",
        "says {period} orders for its {product} are running {percent}% behind plan",
        "faces a fraud inquiry by regulators in {place}",
        "fails to win approval for its {product}",
    ),
    0: (
        "will present its {product} at the {broker} conference",
        "sets a date for its {period} results",
        "moves the team behind its {product} to {place}",
        "files its routine {period} report",
        "keeps its hold rating at {broker}",
        "renames its {product}",
        "leaves its {period} outlook unchanged",
        "schedules a shareholder meeting in {place}",
    ),
}
DESCRIPTIONS = {
    1: ("Analysts called the news encouraging.", "The step was better than expected.", "Managers sounded confident."),
    -1: ("Analysts called the news worrying.", "The step was worse than feared.", "Managers warned of more trouble."),
    0: ("No other details were given.", "The notice was published on its website.", "The step had been planned."),
}
PLAIN_DESCRIPTIONS = ("", "The company is based in {place}.", "It employs about {amount}0 people.")
REMARKS = {
    1: ("Love to see it", "Adding to my position", "Bullish", "This one has room to run 🚀", "Great news"),
    -1: ("Ouch", "I am selling", "Bearish", "Stay away from this one", "Not good at all"),
    0: ("FYI", "Just saw this", "Noted", "Any thoughts?", "For the calendar"),
}
OFF_TOPIC = (
    "Storm closes the harbour in {place} for {percent} hours",
    "{percent} recipes for a perfect weekend",
    "Home side wins a thrilling final in {place}",
    "Lottery jackpot climbs to ${amount} million",
    "Rail strike strands travellers in {place}",
)
FILLERS = {
    "period": ("first-quarter", "second-quarter", "third-quarter", "fourth-quarter", "half-year", "full-year"),
    "place": ("Brazil", "Canada", "Germany", "India", "Japan", "Kenya", "Mexico", "Norway", "Ohio", "Texas"),
    "product": (  # one for each default topic, and one for none
        "AI assistant",
        "cloud service",
        "online store",
        "freight service",
        "payments app",
        "sensor chips",
        "premium range",
    ),
    "broker": ("Ashgrove Capital", "Birchmoor Partners", "Calderwick Research", "Dunmarrow Securities"),
    "amount": range(20, 900),
    "percent": range(3, 25),
}
# Relative number of texts in each local hour, from midnight.
HOURLY_VOLUME = (1, 1, 1, 1, 2, 3, 6, 10, 13, 13, 11, 10, 9, 9, 9, 10, 14, 10, 6, 5, 4, 3, 2, 1)
