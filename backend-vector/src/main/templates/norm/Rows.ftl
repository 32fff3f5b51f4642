<#include "/library/kernel.ftl">
<#include "/library/exponential.ftl">
<@pp.dropOutputFile/>

<#-- The body transforms one row, or leaves it to the core by returning its number. -->
<#macro rowKernel name type methods>
  <@kernel "norm" name + type.name "RowKernel" type
      {"x": type, "out": type, "gamma": type, "beta": type} {"powers": type}>
  /** Above this, squares that underflowed are too small to matter. */
  private static final double LEAST_SAFE = ${(type.bytes == 4)?then("0x1p-100", "0x1p-960")};
  <@shuffles/>

  @Override
  public int apply(Memory x, long xAt, long xRowStride, @Nullable Memory gamma, long gammaAt,
      @Nullable Memory beta, long betaAt, double eps, Memory out, long outAt, long outRowStride,
      int rows, int n) {
    <@route "RowKernel"
      "apply(x, xAt, xRowStride, gamma, gammaAt, beta, betaAt, eps, out, outAt, outRowStride, rows, n)" true/>
    <#if name == "Softmax">
    Memory powers = Workspace.ofThread().buffer(Workspace.Use.ROW, dev.opsmith.DType.${type.name}, n);
    </#if>
    for (int row = 0; row < rows; row++, xAt += xRowStride, outAt += outRowStride) {
      <#nested>
    }
    return rows;
  }

  private static boolean isSafe(double square) {
    return square >= LEAST_SAFE && square <= ${type.box}.MAX_VALUE;
  }

  <@methods/>
  </@kernel>
</#macro>

<#-- Writes ((x − centre)·scale + offset)·gamma + beta, with one method for each set of terms. -->
<#macro scalers centred>
  <#list centred?then(["", "Gamma", "Beta", "GammaBeta"], ["", "Gamma"]) as terms>
  private static void scale${terms}(Memory x, long xAt, double centre, double scale, double offset,
      Memory gamma, long gammaAt, Memory beta, long betaAt, Memory out, long outAt, int n) {
    <@open "x" "out"/>
    <#if terms?contains("Gamma")><@open "gamma"/></#if>
    <#if terms?contains("Beta")><@open "beta"/></#if>
    <@each>
        ${V} v = ${load("x")};
        v = ${centred?then(fma("v.sub(${splat('centre')})", splat("scale"), splat("offset")), "v.mul(${splat('scale')})")};
      <#if terms == "GammaBeta">
        ${V} factor = ${load("gamma")};
        ${V} term = ${load("beta")};
        v = ${fma("v", "factor", "term")};
      <#elseif terms != "">
        v = v.${(terms == "Gamma")?then("mul", "add")}(${load(terms?lower_case)});
      </#if>
        <@store "out" "v"/>
    </@each>
  }
  </#list>
</#macro>

<#function scale terms centre="0" offset="0">
  <#return "scale${terms}(x, xAt, ${centre}, scale, ${offset}, gamma, gammaAt, beta, betaAt, out, outAt, n)">
</#function>

<#macro squares>
  private static double squares(Memory x, long xAt, int n) {
    <@open "x"/>
    <@fold ["sum"] "ADD" "0"; set>
        ${V} v${set} = ${load("x")};
        sum${set} = ${fma("v${set}", "v${set}", "sum${set}")};
    </@fold>
    return sum;
  }
  <@scalers false/>
</#macro>

<#macro moments>
  /** Normalises a row from its moments about a centre, which it moves until it is near the mean. */
  private static boolean standardize(Memory x, long xAt, ${lane.java} centre, int moves, double eps,
      Memory gamma, long gammaAt, Memory beta, long betaAt, Memory out, long outAt, int n) {
    <@open "x"/>
    <@fold ["sum", "squares"] "ADD" "0"; set>
        ${V} v${set} = ${load("x")}.sub(${splat("centre")});
        sum${set} = v${set}.add(sum${set});
        squares${set} = ${fma("v${set}", "v${set}", "squares${set}")};
    </@fold>
    double inverse = 1.0 / n;
    double rest = sum * inverse;
    double variance = squares * inverse - rest * rest + eps;
    if (!(rest * rest <= variance)) {
      return moves < 3
          && standardize(x, xAt, (${lane.java}) (centre + rest), moves + 1, eps, gamma, gammaAt, beta, betaAt, out, outAt, n);
    }
    if (!isSafe(variance)) return false;
    double scale = 1 / Math.sqrt(variance);
    if (gamma == null && beta == null) ${scale("", "centre", "-rest * scale")};
    else if (beta == null) ${scale("Gamma", "centre", "-rest * scale")};
    else if (gamma == null) ${scale("Beta", "centre", "-rest * scale")};
    else ${scale("GammaBeta", "centre", "-rest * scale")};
    return true;
  }
  <@scalers true/>
</#macro>

<#macro softmax>
  /** It may miss a NaN, which then shows in the sum of the powers. */
  private static ${lane.java} greatest(Memory x, long xAt, int n) {
    <@open "x"/>
    <@fold ["max"] "MAX" lane.box + ".NEGATIVE_INFINITY"; set>
        ${V} v${set} = ${load("x")};
        max${set} = v${set}.blend(max${set}, v${set}.compare(LT, max${set}));
    </@fold>
    return max;
  }

  /** The powers are boosted, so that only the last division meets subnormal numbers. */
  private static double exponentiate(Memory x, long xAt, ${lane.java} max, Memory powers, long powersAt, int n) {
    <@open "x" "powers"/>
    <@fold ["sum"] "ADD" "0" 1>
        ${V} v = ${load("x")}.sub(${splat("max")});
        <@exp "power" "v" 64/>
        <@store "powers" "power"/>
        sum0 = power.add(sum0);
    </@fold>
    return sum;
  }

  private static void scale(Memory powers, long powersAt, double scale, Memory out, long outAt, int n) {
    <@open "powers" "out"/>
    <@each>
        <@store "out" "${load('powers')}.mul(${splat('scale')})"/>
    </@each>
  }
</#macro>

<#list floats as type>
  <#list {"RmsNorm": "squares(x, xAt, n) / n + eps", "Normalize": "Math.max(squares(x, xAt, n), eps * eps)"} as name, square>
    <@rowKernel name type squares>
      double square = ${square};
      if (!isSafe(square)) return row;
      double scale = 1 / Math.sqrt(square);
      if (gamma == null) ${scale("")};
      else ${scale("Gamma")};
    </@rowKernel>
  </#list>
  <@rowKernel "LayerNorm" type moments>
      if (!standardize(x, xAt, 0, 0, eps, gamma, gammaAt, beta, betaAt, out, outAt, n)) return row;
  </@rowKernel>
  <@rowKernel "Softmax" type softmax>
      double sum = exponentiate(x, xAt, greatest(x, xAt, n), powers, 0, n);
      if (!isSafe(sum)) return row;
      scale(powers, 0, 1 / sum, out, outAt, n);
  </@rowKernel>

  <@kernel "norm" "BatchNorm" + type.name "BatchNormKernel" F64 {"x": type, "out": type}
      {"mean": F64, "scale": F64, "shift": F64}>
  @Override
  public void apply(Memory x, long xAt, Memory means, Memory scales, Memory shifts,
      int first, int step, Memory out, long outAt, int n) {
    <@route "BatchNormKernel" "apply(x, xAt, means, scales, shifts, first, step, out, outAt, n)"/>
    <@open "x" "out"/>
    double[] meanArray = means.doubles(), scaleArray = scales.doubles(), shiftArray = shifts.doubles();
    int meanIndex = first, scaleIndex = first, shiftIndex = first;
    <#list [0, 1] as step>
    if (step == ${step}) {
      <@each>
        <#list ["mean", "scale", "shift"] as term>
        ${V} ${term} = ${(step == 0)?then(splat("${term}Array[first]"), load(term))};
        </#list>
        ${V} v = ${load("x")}.sub(mean);
        <@store "out" fma("v", "scale", "shift")/>
      </@each>
    }
    </#list>
  }
  </@kernel>
</#list>
