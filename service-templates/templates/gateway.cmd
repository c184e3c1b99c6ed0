@echo off{code_page}
rem {description}
{environment}
{command}
