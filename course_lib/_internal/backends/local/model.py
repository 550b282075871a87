"""The local models, down to the bytes. Each is a row of data for the same converter, server and engine."""

from dataclasses import dataclass
from typing import NamedTuple

CONTEXT_TOKENS = 8192  # the models can read more, but memory and patience run out first


class File(NamedTuple):
    name: str
    size: int
    sha256: str


@dataclass(frozen=True)
class Model:
    name: str  # as `connect` takes it
    id: str  # as a request names it
    title: str
    maker: str
    remark: str
    repository: str
    revision: str
    config: File
    template: File
    tokenizer: File
    shards: tuple[File, ...]
    architecture: str  # this and the next are GGUF's names
    pre_tokenizer: str
    feed_forward: tuple[str, str, str]  # the published names of a layer's gate, up and down tensors
    template_writes_calls: bool  # if not, it knows only text, and one system message
    can_reason: bool
    converted_size: int
    memory: int
    usual_port: int

    @property
    def label(self) -> str:
        return f"local model: {self.title}, a real model, {self.remark}"

    @property
    def files(self) -> tuple[File, ...]:
        return (self.config, self.template, self.tokenizer, *self.shards)

    @property
    def download_size(self) -> int:
        return sum(file.size for file in self.files)


GRANITE = Model(
    name="local",
    id="granite-4.0-350m",
    title="Granite 4.0 350M",
    maker="IBM",
    remark="and a very small one",
    repository="ibm-granite/granite-4.0-350m",
    revision="bd8a1497065c0d6ba1ef19af6b0d2b14bacf71c2",
    config=File("config.json", 1764, "089690e22b9eafadcdd385afa5b6f3ea2446674ff5398c71df23be059d7c795d"),
    template=File("chat_template.jinja", 6418, "9524df67b77a7b25a2dfee898f75b316a157eb9d855b51e32aeac79d7c8a83ce"),
    tokenizer=File("tokenizer.json", 7153421, "e2bad66439538cb4d5a7580680932432ed9ece9d3b8577e675512bdf11599253"),
    shards=(File("model.safetensors", 704786224, "21bc1ccaf0eb6a8a503addd93cb7422df71129de0a641a5525e4a665813b6dfc"),),
    architecture="granite",  # its config calls it a hybrid, but each of its layers is plain attention
    pre_tokenizer="dbrx",
    feed_forward=("shared_mlp.input_linear", "shared_mlp.input_linear", "shared_mlp.output_linear"),
    template_writes_calls=True,
    can_reason=False,
    converted_size=380_000_000,
    memory=700_000_000,
    usual_port=11535,
)

SMOLLM3 = Model(
    name="local-large",
    id="smollm3-3b",
    title="SmolLM3 3B",
    maker="Hugging Face",
    remark="and still a small one",
    repository="HuggingFaceTB/SmolLM3-3B",
    revision="fcdab600285a1a9288ed2b08a38e2499bb9cca79",
    config=File("config.json", 1915, "c72b1031274ff4626e434d0019e88e95a767460135db9ee492eb80652b786af1"),
    template=File("chat_template.jinja", 5572, "a67c8ce5792ac7cabbdd2c00d55bcea8e5f634408502ac27473e5a02366cab39"),
    tokenizer=File("tokenizer.json", 17208819, "7b6a500b662a34eb3f0374db856ba4ad7de4c81040571d78dc0d357238930005"),
    shards=(
        File(
            "model-00001-of-00002.safetensors",
            4966315264,
            "e5eed4113a925264c33e3cdf76cd9f547c06a207ef2270914a7274a2bf685ffd",
        ),
        File(
            "model-00002-of-00002.safetensors",
            1183919744,
            "6c3ad90646457295723e4da5ee8afac47006e20407b122df5174693dd8d68a43",
        ),
    ),
    architecture="smollm3",
    pre_tokenizer="smaug-bpe",
    feed_forward=("mlp.gate_proj", "mlp.up_proj", "mlp.down_proj"),
    template_writes_calls=False,
    can_reason=True,
    converted_size=3_280_000_000,
    memory=4_000_000_000,
    usual_port=11536,
)

MODELS = {model.name: model for model in (GRANITE, SMOLLM3)}
