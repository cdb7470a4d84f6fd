# What lib.sh is to Linux. A script's variables are in $In, and it prints by writing strings to the pipeline.
# Every script keeps to Windows PowerShell 5.1.
$ErrorActionPreference = 'Stop'
$ProgressPreference = 'SilentlyContinue'
$StateFolder = Get-StateFolder
$UndoFile = "$StateFolder/undo"
$ThisBoot = "$([Environment]::MachineName)@$(Get-BootTime)"

function Write-Section($Name, $Lines) { "`n==patchcost== $Name"; $Lines | Where-Object { $null -ne $_ } }

function Get-Seconds { [Diagnostics.Stopwatch]::GetTimestamp() / [Diagnostics.Stopwatch]::Frequency }

function Read-Lines($Path) { if ([IO.File]::Exists($Path)) { [IO.File]::ReadAllLines($Path) } }

function Write-ToDisk($Path, $Lines) {
    $file = [IO.File]::Create($Path)
    $bytes = [Text.Encoding]::UTF8.GetBytes(($Lines -join "`n") + "`n")
    $file.Write($bytes, 0, $bytes.Length)
    $file.Flush($true)
    $file.Close()
}

# Whole or not at all.
function Save-Lines($Path, $Lines) {
    Write-ToDisk "$Path.new" $Lines
    if ([IO.File]::Exists($Path)) { [IO.File]::Replace("$Path.new", $Path, [NullString]::Value) }
    else { [IO.File]::Move("$Path.new", $Path) }
}

# Notes in the work folder that hold for one boot, as files in /run do.
function Save-BootNote($Name, $Lines) { Save-Lines "$StateFolder/work/$Name" (@($ThisBoot) + $Lines) }

function Read-BootNote($Name) {
    $boot, $lines = Read-Lines "$StateFolder/work/$Name"
    if ($boot -eq $ThisBoot) { $lines }
}

function Get-UndoFields($Kind) {
    Read-Lines $UndoFile | Where-Object { $_.StartsWith("$Kind`t") } | Select-Object -First 1 |
        ForEach-Object { $_.Split("`t") } | Select-Object -Skip 1
}

function Assert-Lock {
    if ((Get-UndoFields campaign) -cne $In.CAMPAIGN) {
        throw "this campaign does not hold the host's lock: it was not prepared, or someone has restored it"
    }
}

function Add-Undo($Fields) {
    Assert-Lock
    $lines, $entry = @(Read-Lines $UndoFile), ($Fields -join "`t")
    if ($lines -cnotcontains $entry) { Save-Lines $UndoFile ($lines + $entry) }
}

# Restoring deletes it, so a folder that exists already is refused.
function New-OwnFolder($Path) {
    if ((Test-Path -LiteralPath $Path) -and @(Read-Lines $UndoFile) -cnotcontains "path`t$Path") {
        throw "$Path exists and is not this campaign's; move it away"
    }
    Add-Undo 'path', $Path
    $null = [IO.Directory]::CreateDirectory($Path)
    Protect-Folder $Path
}

# Tell the safety timer that the controller is here, and will be back within so many seconds.
function Update-Timer([int]$Seconds) {
    if (Read-BootNote trial) { Save-BootNote deadline "$((Get-Seconds) + $Seconds + $In.SAFETY_SECONDS)" }
}

function Assert-SameBoot {
    if ($In.BOOT_ID -and $In.BOOT_ID -ne $ThisBoot) {
        Write-Error 'the host has rebooted since the trial began' -ErrorId WrongBoot -ErrorAction Stop
    }
}

# One reading, laid out as /proc/uptime and /proc/stat are, in hundredths of a second.
function Read-Counters([long]$LessUser, [long]$LessKernel) {
    $user, $kernel, $idle, $number = -$LessUser, -$LessKernel, 0, 0
    function Format-Times($User, $Kernel, $Idle) { "$([long]($User / 1e5)) 0 $([long]($Kernel / 1e5)) $([long]($Idle / 1e5)) 0 0 0 0" }
    $each = foreach ($cpu in Get-CpuTimes) {
        $user += $cpu.User; $kernel += $cpu.Kernel; $idle += $cpu.Idle
        "cpu$(($number++)) $(Format-Times $cpu.User $cpu.Kernel $cpu.Idle)"
    }
    "$(Get-Seconds)"
    "cpu $(Format-Times $user $kernel $idle)"
    $each
}
