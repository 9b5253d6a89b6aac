"""Prints this interpreter's version, then a .pth file that gives another one its packages."""
import os
import site
import sys

print("%d.%d" % sys.version_info[:2] + "t" * ("t" in sys.abiflags))
user = [site.getusersitepackages()] if site.ENABLE_USER_SITE else []
folders = [path for path in sys.path if path in user + site.getsitepackages()]
for folder in filter(os.path.isdir, folders):
    unless = "sys.flags.no_user_site or " if folder in user else ""
    print(f"import site, sys; {unless}site.addsitedir({folder!a})")
