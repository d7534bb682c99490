name: countersign
version: 0.3.0
description: Asks the Countersign console before every tool call, and reports what happened.
