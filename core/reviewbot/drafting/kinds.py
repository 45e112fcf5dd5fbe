"""Which kind of starter suits a review."""

from reviewbot.drafting.situation import Situation, Tone


def general_kind(situation: Situation) -> str:
    stars = situation.review.rating or situation.stars
    unhappy = stars <= 2 or (stars == 3 and situation.tone is Tone.COMPLAINT)
    return "complaint" if unhappy else "mixed"


def kind_of(situation: Situation) -> str:
    """The starters that suit the review's subject."""
    if "already_contacted" in situation.sure_of:
        return "support"
    if situation.subject == "praise":
        sincere = (situation.review.rating or 5) > 3 and not situation.flags
        return "praise" if sincere else "praise_few_stars"
    # With many stars, a complaint that names nothing may be praise: "can't recommend it enough".
    vague = situation.subject in ("complaint", "abuse") and (situation.review.rating or 1) > 3
    return general_kind(situation) if vague or not situation.subject else situation.subject


def grave_kind(situation: Situation) -> str:
    """The starters for a flag that outweighs the subject, if there is one."""
    if situation.life_at_risk:
        return "life_at_risk"
    if situation.subject == "praise":
        return ""
    return next((flag for flag in situation.flags if flag in ("safety", "legal")), "")


def follow_up_kind(situation: Situation) -> str:
    earlier, stars = situation.review.earlier, situation.review.rating
    if not (earlier and earlier.rating and stars) or earlier.rating == stars:
        return "edited_worse" if situation.tone is Tone.COMPLAINT else "edited"
    return "edited_better" if stars > earlier.rating else "edited_worse"
