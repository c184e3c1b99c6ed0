#!/bin/sh
# Stands in for the C compiler, assembler and archiver in cross-check.sh: every file that it is asked for comes out empty.
for word; do
  case $word in
    -out:*) : >"${word#-out:}" ;;
    -Fo*) : >"${word#-Fo}" ;;
    *.o | *.a) : >"$word" ;;
  esac
done
