@echo off
rem Finds working-memory-kit and runs it, leaving the rarer cases to wmk.ps1. It never downloads anything.
setlocal DisableDelayedExpansion
set "NoDefaultCurrentDirectoryInExePath=1"
set "kit="
set "start="
set "record=%~dp0..\.git\wmk\python"
for %%K in (working-memory-kit.exe) do set "kit=%%~$PATH:K"
if not defined kit if exist "%USERPROFILE%\.local\bin\working-memory-kit.exe" set "kit=%USERPROFILE%\.local\bin\working-memory-kit.exe"
if not defined kit set "start=-P -m working_memory_kit"
if not defined kit if exist "%record%" for /f "usebackq delims=" %%P in ("%record%") do set "kit=%%P"
if not defined kit set "kit=:"
if not exist "%kit%" set start=-NoProfile -ExecutionPolicy Bypass -File "%~dp0wmk.ps1"
if not exist "%kit%" set "kit=%SystemRoot%\System32\WindowsPowerShell\v1.0\powershell.exe"
"%kit%" %start% %*
exit /b %errorlevel%
