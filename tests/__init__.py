import os

# No result may depend on whether a toolchain is on PATH.
os.environ["BTSHAPE_STDLIB"] = ""
