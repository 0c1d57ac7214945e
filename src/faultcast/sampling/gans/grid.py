"""The search grid of "Leveraging Ensemble Learning with Generative Adversarial Networks for
Imbalanced Software Defects Prediction", table 4."""

PAPER_GRID: dict[str, tuple[float, ...]] = {
    "epochs": (100, 200, 300, 400, 500, 600, 700, 800, 900, 1000),
    "batch_size": (16, 32, 48, 64, 80, 94, 112, 128),  # 94, not 96, is what the table prints
    "learning_rate": (0.0001, 0.0002, 0.0003, 0.0004, 0.0005),
}
