"""The usual headings of a ratings file's columns."""

import re
import unicodedata

USUAL_NAMES = {
    "user": "user u customer cust reviewer rater person member viewer reader respondent student "
    "participant account visitor listener buyer shopper player row utilisateur usuario utente "
    "benutzer nutzer",
    "item": "item i movie film product book song track game joke anime artist album business "
    "article asin isbn column col produit produkt artikel pelicula producto filme livre",
    "rating": "rating r rate score stars star value grade overall vote note bewertung nota voto "
    "puntuacion valoracion calificacion",
    # How often something was chosen, which is no opinion of it.
    "count": "count play playcount listen listencount click clicked view viewed visit purchase "
    "purchased bought quantity qty weight hour playtime price amount",
    "time": "timestamp time date datetime ts ratedat createdat submittedat unixtime unixreviewtime "
    "starttime completiontime horodateur horodatage zeitstempel marcatemporal datum fecha",
    # Headings that name a row without saying of what.
    "label": "id index label name nom nombre email emailaddress",
    "title": "title titre titel titulo",
    "summary": "total totals grandtotal sum average avg mean",
}
ROLE_OF_WORD = {word: role for role, words in USUAL_NAMES.items() for word in words.split()}


def role_of(heading: str) -> str | None:
    """What a heading such as `userId`, `Movie title` or `Rating (1-5)` says its column is."""
    plain = re.sub(r"\(.*\)|[\W_]", "", unicodedata.normalize("NFKD", heading).casefold())
    bare = re.sub(r"^(id|your|my|book|movie|user)(?=rating|score|name)|^id", "", plain)
    for word in (plain, re.sub(r"(ids?|idx|name|title|(?<=...)s)$", "", plain), bare):
        if word in ROLE_OF_WORD:
            return ROLE_OF_WORD[word]
    return None


def heads_a_name(heading: str) -> bool:
    """Whether it is such as `Name`, `Last name` or `What is your name?`."""
    return bool(
        re.search(r"(\b|first|last|sur|nick|user|vor|nach|_)(name|nom|nombre)\b", heading.lower())
    )


def heads_row_labels(heading: str) -> bool:
    """Whether it is such as `id`, `name` or `user`. A lone `u` is more likely a variable."""
    return len(heading) > 1 and role_of(heading) in ("user", "label")
