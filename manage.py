#!/usr/bin/env python3
from xsession.cli import main

if __name__ == "__main__":
    main()
