import configparser
import enum
import os
import subprocess
import tempfile
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from sporeling import _core
from sporeling._errors import Error
from sporeling._files import PROGRAMS, AnyPath
from sporeling.mindspore_lite._models import ModelType
from sporeling.mindspore_lite._tensor import DataType, Format


class FmkType(enum.Enum):
    TF = 0
    CAFFE = 1
    ONNX = 2
    MINDIR = 3
    TFLITE = 4
    PYTORCH = 5


@dataclass(slots=True)
class Converter:
    """Runs `converter_lite`, which checks the settings. What is left as None is as its flag's default."""

    weight_fp16: bool = False
    input_shape: dict[str, list[int]] = field(default_factory=dict)
    input_format: Format | None = None
    input_data_type: DataType | None = None
    output_data_type: DataType | None = None
    save_type: ModelType = ModelType.MINDIR_LITE
    optimize: str = "general"
    infer: bool = False
    device: str = ""
    device_id: int = 0
    rank_id: int = 0
    decrypt_key: str = field(default="", repr=False)
    decrypt_mode: str = "AES-GCM"
    enable_encryption: bool = False
    encrypt_key: str = field(default="", repr=False)
    _config: dict[str, dict[str, str]] = field(default_factory=dict, init=False)

    def set_config_info(self, section: str = "", config_info: Mapping[str, str] | None = None) -> None:
        """Sets one section, in place of that of any `config_file`."""
        if section and config_info is not None:
            self._config[section] = dict(config_info)

    def get_config_info(self) -> dict[str, dict[str, str]]:
        return {section: dict(keys) for section, keys in self._config.items()}

    def convert(
        self,
        fmk_type: FmkType,
        model_file: AnyPath,
        output_file: AnyPath,
        weight_file: AnyPath = "",
        config_file: AnyPath = "",
    ) -> None:
        with tempfile.TemporaryDirectory() as folder:
            flags = {
                "fmk": fmk_type.name,
                "modelFile": model_file,
                "outputFile": output_file,
                "weightFile": weight_file,
                "configFile": self._write_config(Path(folder, "converter.ini"), config_file)
                if self._config
                else config_file,
                **self._settings(),
            }
            arguments = [f"--{name}={os.fspath(value)}" for name, value in flags.items() if value]
            result = subprocess.run(
                [PROGRAMS / "converter_lite", *arguments], capture_output=True, text=True, errors="replace", check=False
            )
        if result.returncode != 0:
            raise Error(result.stderr.strip())
        for note in result.stderr.splitlines():
            warnings.warn(note, stacklevel=2)
        if self.infer:
            print(result.stdout, end="")

    def _settings(self) -> dict[str, str]:
        return {
            "fp16": "on" if self.weight_fp16 else "off",
            "inputShape": ";".join(f"{name}:{','.join(map(str, shape))}" for name, shape in self.input_shape.items()),
            "inputDataFormat": self.input_format.name if self.input_format else "",
            "inputDataType": _flag_of(self.input_data_type),
            "outputDataType": _flag_of(self.output_data_type),
            "saveType": self.save_type.name,
            "optimize": self.optimize,
            "infer": str(self.infer).lower(),
            "device": self.device,
            "decryptKey": self.decrypt_key,
            "decryptMode": self.decrypt_mode,
            "encryption": str(self.enable_encryption).lower(),
            "encryptKey": self.encrypt_key,
        }

    def _write_config(self, path: Path, base: AnyPath) -> Path:
        sections = (_core.read_config(base) if base else {}) | self._config
        parser = configparser.ConfigParser(interpolation=None)
        parser.read_dict(sections)
        with path.open("w", encoding="utf-8") as file:
            parser.write(file)
        return path


def _flag_of(dtype: DataType | None) -> str:
    if dtype is None or dtype is DataType.UNKNOWN:
        return ""
    return "FLOAT" if dtype is DataType.FLOAT32 else dtype.name
