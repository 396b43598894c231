//! The skills that some release of Hermes has installed by itself.
//!
//! Before 0.22, an update that drops a skill takes it out of `.bundled_manifest` and leaves its folder. Only the name
//! then tells it from one of the owner's.

const NAMES: &str = "\
    accelerate airtable apple-notes apple-reminders architecture-diagram arxiv ascii-art ascii-video audiocraft \
    audiocraft-audio-generation axolotl baoyu-article-illustrator baoyu-comic baoyu-infographic blogwatcher chroma \
    claude-code claude-design clip code-review codebase-inspection codex comfyui computer-use creative-ideation \
    debugging-hermes-tui-commands design-md distributed-llm-pretraining-torchtitan dogfood domain-intel dspy \
    duckduckgo-search evaluating-llms-harness excalidraw faiss find-nearby findmy fine-tuning-with-trl flash-attention \
    gguf gguf-quantization gif-search github-auth github-code-review github-issues github-pr-workflow \
    github-repo-management godmode google-workspace grpo-rl-training guidance heartmula hermes-agent \
    hermes-agent-setup hermes-agent-skill-authoring hermes-atropos-environments hermes-s6-container-supervision \
    himalaya huggingface-accelerate huggingface-hub huggingface-tokenizers humanizer ideation imessage instructor \
    jupyter-live-kernel kanban-codex-lane kanban-orchestrator kanban-worker lambda-labs lambda-labs-gpu-cloud linear \
    llama-cpp llava llm-wiki lm-evaluation-harness macos-computer-use manim-video maps mcporter \
    minecraft-modpack-server ml-paper-writing modal modal-serverless-gpu nano-pdf native-mcp nemo-curator \
    node-inspect-debugger notion obliteratus obsidian ocr-and-documents opencode openhue optimizing-attention-flash \
    outlines p5js parallel-cli peft peft-fine-tuning petdex pinecone pixel-art plan pokemon-player polymarket \
    popular-web-designs powerpoint pretext python-debugpy pytorch-fsdp pytorch-lightning qdrant qdrant-vector-search \
    requesting-code-review research-paper-writing saelens segment-anything segment-anything-model serving-llms-vllm \
    simplify-code simpo simpo-training sketch slime slime-rl-training songsee songwriting-and-ai-music \
    sparse-autoencoder-training spike spotify stable-diffusion stable-diffusion-image-generation \
    subagent-driven-development systematic-debugging teams-meeting-pipeline tensorrt-llm test-driven-development \
    torchtitan touchdesigner-mcp trl-fine-tuning unsloth vllm webhook-subscriptions weights-and-biases whisper \
    writing-plans xitter xurl youtube-content yuanbao";

pub fn has_shipped(name: &str) -> bool {
    static ALL: std::sync::LazyLock<rustc_hash::FxHashSet<&str>> =
        std::sync::LazyLock::new(|| NAMES.split(' ').collect());
    ALL.contains(name)
}
