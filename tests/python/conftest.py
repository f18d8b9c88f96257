import os
import sys

from support.package import ENVIRONMENT, SITE

sys.path.insert(0, str(SITE))
os.environ.update(ENVIRONMENT)  # For Ray's workers.
