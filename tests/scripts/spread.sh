#!/bin/sh
# scripts/spread against a real sshd on loopback, with one worker killed.
#
#   spread.sh PROGRAM [--pg X]
set -eu

program=$1
shift
spread=$(dirname -- "$0")/../../scripts/spread
work=$(mktemp -d)
chmod go+x "$work"
trap 'kill "$(cat "$work/sshd.pid")"; rm -rf "$work"' EXIT

ssh-keygen -q -t ed25519 -N '' -f "$work/host_key"
ssh-keygen -q -t ed25519 -N '' -f "$work/key"
[ "$(id -u)" != 0 ] || mkdir -p /run/sshd
port=$(perl -MIO::Socket::INET -e 'print IO::Socket::INET->new(Listen => 1, LocalAddr => "127.0.0.1")->sockport')
/usr/sbin/sshd -f /dev/null -h "$work/host_key" -o "ListenAddress=127.0.0.1:$port" \
  -o "AuthorizedKeysFile=$work/key.pub" -o "PidFile=$work/sshd.pid" -o StrictModes=no -o UsePAM=yes \
  -o PasswordAuthentication=no -o KbdInteractiveAuthentication=no \
  -o "SetEnv=STREAMCHECK_CACHE=${STREAMCHECK_CACHE:-} HOME=$work"
cat >"$work/ssh_config" <<END
Host first second
  HostName 127.0.0.1
  Port $port
  IdentityFile $work/key
  UserKnownHostsFile $work/known_hosts
  StrictHostKeyChecking accept-new
  LogLevel ERROR
END

# Notes each worker's process id, for the kill.
cat >"$work/worker" <<END
#!/bin/sh
echo \$\$ >>"$work/workers"
PATH="$PATH" exec "$program" "\$@"
END
chmod +x "$work/worker"

PATH=$(dirname -- "$program"):$PATH PARALLEL_SSH="ssh -F $work/ssh_config" \
  "$spread" --hosts first,second --remote-program "$work/worker" --remote-folder "$work/remote" \
  --out "$work/my out" -- prewarm --seed 1 --cases 64 --jobs 1 "$@" >"$work/printed" &
spreading=$!
until grep -qs '"batches":[1-9]' "$work"/remote/*/campaign-*.json; do
  kill -0 "$spreading"
  sleep 0.05
done
kill -9 "$(head -n 1 "$work/workers")"
wait "$spreading"

cat "$work/printed"
test "$(wc -l <"$work/workers")" = 3
"$program" merge "$work/my out" --out "$work/my out" --json | jq -e '.cases >= 128'
