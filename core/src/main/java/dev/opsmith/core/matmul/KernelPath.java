package dev.opsmith.core.matmul;

/**
 * The ways through a matmul kernel besides its plain tiles, as the parts of its first-use check.
 * They are bits, of which the lowest stands for those tiles.
 */
public final class KernelPath {
  public static final int PACKING = 1 << 1;
  public static final int EPILOGUE = 1 << 2;
  public static final int DOTS = 1 << 3;
  public static final int FIXED_SHAPE = 1 << 4;
  public static final int ONE_ROW = 1 << 5;

  private KernelPath() {}

  /** Returns the paths that a product takes by tiles or dots. */
  static int of(Product product, BLayout layout) {
    int ofB =
        switch (layout) {
          case PACKED -> PACKING;
          case TRANSPOSED -> DOTS;
          case IN_PLACE -> product.rows() == 1 ? ONE_ROW : 0;
        };
    return product.call().isPlain() ? ofB : ofB | EPILOGUE;
  }
}
