"""Stored audits: their plans, their generations, and the jobs that run the engine on them."""
