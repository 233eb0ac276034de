# shellcheck shell=bash disable=SC2034,SC2154

# usage: submit STEP SBATCH_OPTION...
# Sets `id`, and `cluster` if the options choose among clusters. A refusal ends the script.
submit() {
  local reply
  reply=$(sbatch --parsable "${@:2}" "$0" "$1")
  IFS=';' read -r id cluster <<<"$reply"
  if [[ -z $id ]]; then
    echo "error: sbatch gave no job ID for $1" >&2
    exit 1
  fi
  echo "Submitted $1 as job $id${cluster:+ on $cluster}" >&2
}

# usage: submit_encode NUMBER ARRAY_ID SBATCH_OPTION...
# Our options come last, and so replace the user's own. `afterok` would never start once a task has failed, even if
# that task succeeds later. So the encode starts in any case, and refuses frames that are missing or stale.
submit_encode() {
  submit "encode$1" "${@:3}" --job-name="$name-$2-encode$1" --dependency="afterany:$2" --array=1
}

# Submits each encode that is not waiting already, from within a task and with that task's place and limits.
submit_encodes_from_task() {
  local array=$SLURM_ARRAY_JOB_ID number limit waiting
  limit=$(squeue --noheader --jobs="${array}_$SLURM_ARRAY_TASK_ID" --format=%l)
  unset SLURM_CLUSTERS SBATCH_CLUSTERS SBATCH_WAIT
  for ((number = 1; number <= encode_count; number++)); do
    waiting=$(squeue --noheader --states=PENDING --name="$name-$array-encode$number")
    [[ -n $waiting ]] || submit_encode "$number" "$array" \
      ${limit:+"--time=$limit"} \
      ${SLURM_JOB_PARTITION:+"--partition=$SLURM_JOB_PARTITION"} \
      ${SLURM_JOB_ACCOUNT:+"--account=$SLURM_JOB_ACCOUNT"} \
      ${SLURM_JOB_QOS:+"--qos=$SLURM_JOB_QOS"} \
      ${SLURM_JOB_RESERVATION:+"--reservation=$SLURM_JOB_RESERVATION"} \
      ${SLURM_CPUS_PER_TASK:+"--cpus-per-task=$SLURM_CPUS_PER_TASK"} \
      ${SLURM_MEM_PER_NODE:+"--mem=$SLURM_MEM_PER_NODE"} \
      ${SLURM_MEM_PER_CPU:+"--mem-per-cpu=$SLURM_MEM_PER_CPU"}
  done
}

folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
scene=$folder/$file_name

if [[ ${1:-} == encode[1-9]* ]]; then
  "$1"
elif [[ ${1:-} == render || $0 == */slurm_script ]]; then
  render
  # Under a plain `sbatch` no encode is queued yet. After a requeue, the encodes may have run and failed.
  if [[ (${1:-} != render && $SLURM_ARRAY_TASK_ID == "$SLURM_ARRAY_TASK_MIN") || ${SLURM_RESTART_COUNT:-0} != 0 ]]; then
    submit_encodes_from_task
  fi
else
  submit render "$@"
  array=$id
  for ((number = 1; number <= encode_count; number++)); do
    submit_encode "$number" "$array" "$@" ${cluster:+"--clusters=$cluster"}
  done
  echo "$array"
fi
