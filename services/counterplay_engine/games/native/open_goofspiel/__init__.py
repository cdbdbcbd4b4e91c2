"""Exact best responses in open-bid Goofspiel, by backward induction over merged states.

Against a policy that sees only the state, a best response needs no history either. So the histories that lead
to the same hands, prizes and lead share one value, and the tree is never walked.
"""
