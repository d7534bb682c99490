name: countersign
version: 0.2.0
description: Asks the Countersign console before every tool call, and reports what happened.
