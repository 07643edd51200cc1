#!/usr/bin/env bash
# Sourced with `here` and `checkout` set. It builds the tutorial's program against that checkout, and serves
# SmolLM2-1.7B-Instruct at `host` until the script ends. It needs micromamba and Python 3.11.
set -euo pipefail
: "${here:?}" "${checkout:?}"
cache=$(realpath -m "${PREFLOW_MODEL_CACHE:-$here/../../target/small-model}")
host=127.0.0.1:${PREFLOW_MODEL_PORT:-18518}
mkdir -p "$cache"
cd "$cache"

# conda-forge's llama.cpp is built without AVX, and writes far too slowly for this model. Its Ollama has AVX2.
[ -x ollama/bin/ollama ] || micromamba create -q -y -p "$cache/ollama" -c conda-forge 'ollama=*=cpu*'
if [ ! -f q4.gguf ]; then
    [ -x llama/bin/llama-quantize ] || micromamba create -q -y -p "$cache/llama" -c conda-forge 'llama.cpp=*=cpu*'
    python3 -m venv venv
    venv/bin/pip install -q --no-compile gguf huggingface_hub numpy
    venv/bin/hf download HuggingFaceTB/SmolLM2-1.7B-Instruct \
        config.json tokenizer.json model.safetensors --local-dir weights
    venv/bin/python "$here/../../.ci/local-model/to_gguf.py" weights q8.gguf
    llama/bin/llama-quantize --allow-requantize q8.gguf q4.part Q4_0 > /dev/null
    mv q4.part q4.gguf
    rm -r weights q8.gguf
fi

cp -r "$here/triage" "$here/Modelfile" .
cp "$checkout/Cargo.lock" triage
cat > triage/Cargo.toml << END
[package]
name = "triage"
edition = "2024"

[dependencies]
preflow = { path = "$checkout/runtime", default-features = false, features = ["cli", "openai", "replay"] }

[build-dependencies]
preflow-build = { path = "$checkout/flow-macros/compiler" }

[workspace]

[profile.dev]
debug = false
END
cargo build --quiet --manifest-path triage/Cargo.toml --target-dir triage/target

mkdir -p home
ollama=(env -i "HOME=$cache/home" "OLLAMA_HOST=$host" OLLAMA_NO_CLOUD=1 OLLAMA_KEEP_ALIVE=-1 ollama/bin/ollama)
"${ollama[@]}" serve > serve.log 2>&1 &
server=$!
trap 'kill "$server"; wait "$server" || true' EXIT
curl -fs --noproxy '*' --retry 60 --retry-delay 1 --retry-all-errors -o /dev/null "http://$host"
"${ollama[@]}" create smollm2 -f Modelfile > create.log 2>&1
