"""An L1-penalised regression of each spin on the others."""
