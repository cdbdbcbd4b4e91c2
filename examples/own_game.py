"""A game of your own, as a Gambit tree: one player holds a high or a low card, and may bluff."""

import tempfile
from pathlib import Path

import counterplay

BLUFF = """EFG 2 R "bluff" { "holder" "caller" } ""
c "" 1 "deal" { "high" 1/2 "low" 1/2 } 0
  p "" 1 1 "high" { "raise" "fold" } 0
    p "" 2 1 "raised" { "call" "pass" } 0
      t "" 1 "" { 2, -2 }
      t "" 2 "" { 1, -1 }
    t "" 3 "" { -1, 1 }
  p "" 1 2 "low" { "raise" "fold" } 0
    p "" 2 1 "raised" { "call" "pass" } 0
      t "" 4 "" { -2, 2 }
      t "" 2
    t "" 3
"""

with tempfile.TemporaryDirectory() as folder, counterplay.connect() as client:
    (path := Path(folder) / "bluff.efg").write_text(BLUFF)
    game = client.game(path)
    print(client.solve(game), end="\n\n")
    print(client.train(game, target=0).result().headline())
    print(client.train(game, steps=50_000).result().headline())
