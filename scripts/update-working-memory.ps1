# Shows the state of the working memory. To update it, ask your agent to run /update-working-memory.
Push-Location -LiteralPath $PSScriptRoot
try { & (Join-Path $PSScriptRoot 'wmk.ps1') status @args } finally { Pop-Location }
exit $LASTEXITCODE
