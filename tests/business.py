"""A small business table, with typed values and as a spreadsheet would spell them."""

import numpy as np
import pandas as pd

FILLERS = [f"word{index}" for index in range(200)]


def remarks(moods, rng):
    return [" ".join([*rng.choice(FILLERS, 3), mood, *rng.choice(FILLERS, 2)]) for mood in moods]


def tickets(rows=1200, seed=0, zone=None):
    rng = np.random.default_rng(seed)
    minutes = pd.to_timedelta(rng.integers(900 * 1440, size=rows), "min")
    opened = pd.Series(pd.Timestamp("2022-01-01") + minutes)
    opened = opened.dt.tz_localize("UTC").dt.tz_convert(zone) if zone else opened
    wait, angry = rng.integers(30, size=rows), rng.random(rows) < 0.5
    X = pd.DataFrame(
        {
            "opened": opened,
            "closed": (opened + pd.to_timedelta(wait, "D")).mask(rng.random(rows) < 0.05),
            "amount": rng.uniform(-500, 5000, rows).round(2),
            "remark": remarks(np.where(angry, "angry", "calm"), rng),
        }
    )
    clock = opened.dt
    calendar = 1.0 * (clock.day_of_week > 4) + (clock.hour < 9) + (clock.day > 25) + clock.quarter
    return X, (calendar + wait / 10 + X["amount"] / 2000 + 2 * angry).to_numpy()


def spelled(X):
    return X.assign(
        opened=X["opened"].dt.strftime("%d/%m/%Y %H:%M"),
        closed=X["closed"].dt.strftime("%b %d, %Y %I:%M %p"),
        amount=[f"${x:,.2f}" if x >= 0 else f"(${-x:,.2f})" for x in X["amount"]],
    )
