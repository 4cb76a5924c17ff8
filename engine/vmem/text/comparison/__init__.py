"""Whether two close texts say the same, disagree, or are merely related.

A model's cosine cannot tell: opposites score higher than paraphrases. It only says which pairs to read.
"""

from vmem.text.comparison.verdicts import MIN_COSINE, Verdict, compare

__all__ = ["MIN_COSINE", "Verdict", "compare"]
