"""Games, their sequence form, and the ways to obtain one."""
