"""Small members for tests, and ways to read a run."""


def named(name, function):
    function.__name__ = name
    return function


def says(name, *replies):
    """Gives the replies in turn, repeating the last, and raises those that are exceptions."""
    left = list(replies)

    def member(given, step):
        member.given.append(given)
        member.steps.append(step)
        reply = left.pop(0) if len(left) > 1 else left[0]
        if isinstance(reply, Exception):
            raise reply
        return reply

    member.given, member.steps = [], []
    return named(name, member)


def broken(name="broken"):
    return says(name, RuntimeError("Out of order."))


def codes(run):
    return [found["code"] for found in run["issues"]]


def members(run):
    return [step["member"] for step in run["trace"]]
