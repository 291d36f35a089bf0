"""Model-written descriptions of the five topics. They were fixed before any result was seen."""

KEYWORDS = {
    "proliferative signaling": "proliferation, growth factor, cell cycle, signaling",
    "genomic instability": "DNA damage, DNA repair, mutation, instability",
    "angiogenesis": "angiogenesis, VEGF, blood vessels, endothelial",
    "cell death": "apoptosis, cell death, necrosis, autophagy",
    "cellular energetics": "glycolysis, Warburg, metabolism, mitochondrial",
}

SENTENCES = {
    "proliferative signaling": (
        "Studies of how growth factors, their receptors and the cell cycle keep cancer cells proliferating."
    ),
    "genomic instability": (
        "Papers about DNA damage and its repair, mutations, and the instability of the genome."
    ),
    "angiogenesis": (
        "Anything on angiogenesis: how tumours grow new blood vessels, for example through VEGF."
    ),
    "cell death": (
        "I am looking for abstracts in which cells die by apoptosis, necrosis or autophagy, "
        "or resist cell death."
    ),
    "cellular energetics": (
        "Research on the energy metabolism of cancer cells, such as glycolysis and the Warburg effect."
    ),
}
