import sys

from glyphtron.tui.cli import main

sys.exit(main())
