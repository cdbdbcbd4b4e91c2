"""Solve a game, train a population, and compress an opponent."""

import counterplay

with counterplay.connect() as client:
    print(client.solve([[3, -1], [-2, 1]]), end="\n\n")

    job = client.train("leduc_poker", members=31)
    for point in job.watch():
        print(point.members, point.exploitability)
    print(job.result(), end="\n\n")

    print(client.portfolio("random(n=15,seed=42)", k=4).headline())
