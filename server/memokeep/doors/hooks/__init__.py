"""The clients' hooks. Keep this file empty, since every hook's start would pay for an import."""
