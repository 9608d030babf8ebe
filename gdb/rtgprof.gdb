# rtgprof's commands for an open GDB, version 9 or later:  (gdb) source rtgprof.gdb
#
# They need neither Python nor debug information, and call no code on the target. The variable
# `rtgprof` is a snapshot; docs/snapshot-format.md gives the offsets used here.

define rtgprof_locate
  set $rtgprof_block = (unsigned char *) &rtgprof
  set $rtgprof_bytes = 0
  if $rtgprof_block[0] != 'R' || $rtgprof_block[3] != 'P' || $rtgprof_block[6] != 'F' || $rtgprof_block[7] != 0x1a
    echo rtgprof: the target has no profile: profile_on() has not run, or this is not its ELF\n
  else
    if $rtgprof_block[32] == 0
      echo rtgprof: the target has no profile: profiling is off\n
    else
      # A process keeps its latest counts and its load map outside the block until they are asked for.
      if *(unsigned long long *) ($rtgprof_block + 56) != 0
        echo rtgprof: GDB can read only firmware's profile; for a process use tftp:// or PROFILE_FILE\n
      else
        set $rtgprof_bytes = *(unsigned int *) ($rtgprof_block + 12)
      end
    end
  end
end
document rtgprof_locate
Used by rtgprof's other commands. Sets $rtgprof_bytes to 0 if there is no profile.
end

define rtgprof_zero
  set var *(unsigned long long *) $rtgprof_records = 0
  set $rtgprof_done = 8
  while $rtgprof_done < $rtgprof_size
    set $rtgprof_step = $rtgprof_done < 32768 ? $rtgprof_done : 32768
    if $rtgprof_step > $rtgprof_size - $rtgprof_done
      set $rtgprof_step = $rtgprof_size - $rtgprof_done
    end
    eval "set var {char[%u]} ($rtgprof_records + $rtgprof_done) = {char[%u]} $rtgprof_records", $rtgprof_step, $rtgprof_step
    set $rtgprof_done = $rtgprof_done + $rtgprof_step
  end
end
document rtgprof_zero
Used by gprof_reset. Zeroes a section by doubling, since each write is a round trip.
end

define gprof_snapshot
  rtgprof_locate
  if $rtgprof_bytes
    if $argc
      dump binary memory $arg0 $rtgprof_block $rtgprof_block+$rtgprof_bytes
    else
      dump binary memory rtgprof.snapshot $rtgprof_block $rtgprof_block+$rtgprof_bytes
    end
  end
end
document gprof_snapshot
Save the profiler's data, for `rtgprof ELF FILE`.
Usage: gprof_snapshot [FILE]
The default is rtgprof.snapshot.
end

define gprof_reset
  rtgprof_locate
  if $rtgprof_bytes
    set $rtgprof_section = $rtgprof_block + 16
    while $rtgprof_section < $rtgprof_block + $rtgprof_bytes - 8
      set $rtgprof_type = *(unsigned short *) $rtgprof_section
      set $rtgprof_records = $rtgprof_section + 8
      set $rtgprof_size = *(unsigned short *) ($rtgprof_section + 2) * *(unsigned int *) ($rtgprof_section + 4)
      set $rtgprof_section = $rtgprof_records + $rtgprof_size
      # Jobs, samples, arcs and losses. The size of a section that a crash overwrote is not trusted.
      if $rtgprof_type == 5 || $rtgprof_type == 7 || $rtgprof_type == 8 || $rtgprof_type == 9
        if $rtgprof_size >= 8 && $rtgprof_size <= $rtgprof_block + $rtgprof_bytes - $rtgprof_records
          rtgprof_zero
        end
      end
    end
    # The target does the rest at its next sample.
    set var $rtgprof_block[34] = 1
    echo rtgprof: the profile is cleared\n
  end
end
document gprof_reset
Clear the profiler's data.
end

define gprof_fetch
  gprof_snapshot
  if $rtgprof_bytes
    # `rtgprof -s` writes gmon.sum, so it runs where it cannot replace the user's.
    pipe info files | elf=$(sed -n 's/^Symbols from "\(target:\)\{0,1\}\(.*\)"\.$/\2/p'); here=$PWD; work=$(mktemp -d) || exit; trap 'rm -r "$work"' EXIT; cd "$work" && "${RTGPROF:-rtgprof}" -s "$elf" "$here/rtgprof.snapshot" && mv gmon.sum "$here/gmon.out"
    if $_shell_exitcode == 0
      echo rtgprof: wrote gmon.out and rtgprof.snapshot\n
    else
      echo rtgprof: wrote rtgprof.snapshot, but no gmon.out; is rtgprof in PATH?\n
      set $rtgprof_bytes = 0
    end
  end
end
document gprof_fetch
Write the profile to gmon.out, and all of the profiler's data to rtgprof.snapshot.
end

define gprof_dump
  gprof_fetch
  if $rtgprof_bytes
    gprof_reset
  end
end
document gprof_dump
gprof_fetch, and then gprof_reset if that worked.
end
