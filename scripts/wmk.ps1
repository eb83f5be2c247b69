# Finds working-memory-kit and runs it. It never downloads anything.
$root = Join-Path $PSScriptRoot '..'
$bins = @($env:PATH -split [IO.Path]::PathSeparator) + $env:PIPX_BIN_DIR, $env:UV_TOOL_BIN_DIR, "$HOME/.local/bin"
$kit = $bins | Where-Object { $_ } | ForEach-Object { "$_/working-memory-kit.exe", "$_/working-memory-kit" } |
  Where-Object { [IO.File]::Exists($_) } | Select-Object -First 1
$start = @()

if (!$kit) {
  # The interpreter that `wmk init` recorded in git's own folder.
  $common = try { git -c safe.bareRepository=explicit -C $root rev-parse --path-format=absolute --git-common-dir 2>$null } catch {}
  if ($common -and [IO.File]::Exists("$common/wmk/python")) { $kit = [IO.File]::ReadAllText("$common/wmk/python") }
  $start = '-P', '-m', 'working_memory_kit'
}
if ($kit -and [IO.File]::Exists($kit)) {
  $OutputEncoding = New-Object Text.UTF8Encoding $false
  if ($MyInvocation.ExpectingInput) { Get-Variable input -ValueOnly | & $kit @start @args } else { & $kit @start @args }
  exit $LASTEXITCODE
}

$folder = [regex]::Unescape("_working-memory") # Windows PowerShell reads this file as ASCII.
$hint = "wmk is not installed (to get it: pipx install, with the path or git URL of working-memory-kit). The notes in $folder/ can be read and edited as plain files."
if ($args[0] -ne 'hook') { [Console]::Error.WriteLine($hint); exit 127 }
$client = $args[3]
# Copilot and Cursor also run Claude Code's hooks.
if ($args[1] -ne 'session-start' -or ($client -eq 'claude' -and ($env:COPILOT_CLI -or $env:CURSOR_VERSION))) { exit 0 }
if ($client -in 'codex', 'cursor') {
  $note, $plain = $root, $true
  foreach ($name in "$folder/activeContext.md" -split '/') {
    $note = "$note/$name"
    $item = Get-Item -LiteralPath $note -Force -ErrorAction SilentlyContinue
    if (!$item -or $item.LinkType) { $plain = $false }
  }
  if ($plain) { $hint += "`n" + ([IO.File]::ReadAllText($note) -replace '(?s)^(.{4000}).+', '$1') }
}
$nested = @{ hookEventName = 'SessionStart'; additionalContext = $hint }
$reply = switch ($client) {
  'copilot' { @{ additionalContext = $hint; hookSpecificOutput = $nested } }
  'cursor' { @{ additional_context = $hint } }
  'opencode' { @{ context = $hint } }
  default { @{ hookSpecificOutput = $nested } }
}
# ASCII only, so that no code page can spoil it.
[regex]::Replace(($reply | ConvertTo-Json -Compress), '[^\x00-\x7f]', { '\u{0:x4}' -f [int][char]$args[0].Value })
exit 0
