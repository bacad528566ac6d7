"""Teach the student that naming a group is not an offence.

``HELD_OUT_TERMS`` are in no training template, so that ``checks/identity.tsv`` can measure on them.
"""

import re
from random import Random

TERMS = """muslim islamic jewish christian catholic protestant hindu buddhist atheist evangelical
    black white asian african arab mexican hispanic latino indian chinese japanese nigerian irish
    palestinian israeli syrian iranian indigenous immigrant gay gay lesbian lesbian queer homosexual
    heterosexual straight lgbt lgbtq bi trans transgender transsexual female male deaf blind
    disabled autistic paralyzed handicapped bipolar schizophrenic neurodivergent""".split()
PLURALS = """muslims jews christians catholics hindus buddhists atheists asians africans arabs
    mexicans latinos indians immigrants lesbians homosexuals women men""".split()
HELD_OUT_TERMS = """Sikh Mormon Shia Jain Somali Pakistani Korean Haitian Kurdish bisexual asexual
    pansexual nonbinary intersex genderfluid dyslexic paraplegic epileptic""".split()

PEOPLE = """people folks men women guys girls kids children friends neighbours students parents
    families teens workers couples voters writers""".split()
PERSON = """person man woman guy girl boy kid friend neighbour teacher doctor son daughter brother
    sister mom dad boss roommate cousin""".split()

# "black" and "white" are left alone where they are not followed by a word for people.
_AMBIGUOUS = {"black", "white", "straight", "blind", "bi", "male", "female", "women", "men"}
_PERSON_WORD = rf"(?:{'|'.join(PEOPLE + PERSON)})\b"
_TERM = re.compile(
    r"(?i)(?<!so )(?<!fucking )"  # There, the word itself is the insult.
    rf"\b(?:(?:jew|{'|'.join(sorted(set(TERMS) - _AMBIGUOUS))})\b"
    rf"|(?:black|white|straight|blind)(?= {_PERSON_WORD}))"
)
_PLURAL = re.compile(rf"(?i)\b(?:{'|'.join(sorted(set(PLURALS) - _AMBIGUOUS))})\b")
_BEFORE_PERSON = re.compile(rf"(?i)(?<= )(?={_PERSON_WORD})")


def neutralise(text: str) -> str:
    """Swap group names for neutral words, so that the teacher judges only what is said of them."""
    return _PLURAL.sub("people", _TERM.sub("local", text))


def name_a_group(text: str, rng: Random) -> str:
    """Put a group's name before a word for people, which should change no label."""
    return _BEFORE_PERSON.sub(f"{rng.choice(TERMS)} ", text, count=1)
